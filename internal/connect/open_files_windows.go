package connect

func maxConnections() int { return mostConnections }
