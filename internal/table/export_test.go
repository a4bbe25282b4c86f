package table

const ReadLag = readLag
