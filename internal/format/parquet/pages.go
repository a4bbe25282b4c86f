package parquet

import (
	"bufio"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"strings"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/compress"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	parquetformat "github.com/parquet-go/parquet-go/format"

	"terraform-provider-dynamodb/internal/format"
)

// emptyAsEmpty unpacks no bytes to no bytes. A v2 page of only nulls may have none, which
// the codecs themselves take for damage.
type emptyAsEmpty struct{ compress.Codec }

func (c emptyAsEmpty) Decode(to, from []byte) ([]byte, error) {
	if len(from) == 0 {
		return to[:0], nil
	}
	return c.Codec.Decode(to, from)
}

var codecs = func() (all []compress.Codec) {
	for _, id := range []parquetformat.CompressionCodec{
		parquetformat.Snappy, parquetformat.Gzip, parquetformat.Brotli, parquetformat.Zstd, parquetformat.Lz4, parquetformat.Lz4Raw,
	} {
		all = append(all, emptyAsEmpty{parquet.LookupCompressionCodec(id)})
	}
	return all
}()

// checkChunks refuses what is too large before the library unpacks it, and what the library would let through.
func checkChunks(data *io.SectionReader, group *parquetformat.RowGroup) error {
	for i := range group.Columns {
		chunk := &group.Columns[i].MetaData
		start := chunk.DataPageOffset
		if chunk.DictionaryPageOffset > 0 {
			start = min(start, chunk.DictionaryPageOffset)
		}
		pages := func() *io.SectionReader { return io.NewSectionReader(data, start, chunk.TotalCompressedSize) }
		switch {
		case group.NumRows <= 0:
		case chunk.Codec == parquetformat.LZO:
			return errors.New("the Parquet file is compressed with LZO, which is not supported; write it with Snappy or zstd")
		case max(chunk.TotalUncompressedSize, chunk.NumValues)/group.NumRows > format.MaxRowBytes:
			return format.ErrRowTooLarge
		case chunk.TotalUncompressedSize > format.MaxUnpackedBytes && hasHugePage(pages()):
			return errors.New("a page unpacks to more than the limit of 256 MB; either a row is larger than the limit of 16 MB, or the file must be written with smaller pages")
		case hasDamagedDictionary(pages()):
			return fmt.Errorf("the Parquet file is damaged: the dictionary of column %q does not match its checksum", strings.Join(chunk.PathInSchema, "."))
		}
	}
	return nil
}

func readPageHeader(pages io.Reader) (header parquetformat.PageHeader, ok bool) {
	err := guardParquet(func() error {
		return thrift.NewDecoder(new(thrift.CompactProtocol).NewReader(pages)).Decode(&header)
	})
	return header, err == nil && header.CompressedPageSize >= 0
}

// hasHugePage leaves damage for the library to report.
func hasHugePage(pages *io.SectionReader) bool {
	for {
		header, ok := readPageHeader(pages)
		if !ok || header.UncompressedPageSize > format.MaxUnpackedBytes {
			return ok
		}
		if _, err := pages.Seek(int64(header.CompressedPageSize), io.SeekCurrent); err != nil {
			return false
		}
	}
}

// hasDamagedDictionary checks the one kind of page whose checksum the library may pass over.
func hasDamagedDictionary(pages io.Reader) bool {
	buffered := bufio.NewReader(pages)
	header, ok := readPageHeader(buffered)
	if !ok || header.Type != parquetformat.DictionaryPage || header.CRC == 0 {
		return false
	}
	sum := crc32.NewIEEE()
	_, err := io.CopyN(sum, buffered, int64(header.CompressedPageSize))
	return err != nil || sum.Sum32() != uint32(header.CRC)
}
