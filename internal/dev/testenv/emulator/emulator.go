// Package emulator runs DynamoDB emulators on free loopback ports.
package emulator

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"

	"terraform-provider-dynamodb/internal/dev/tools"
)

// Clients of an emulator sign with these. Moto keeps each region's tables apart.
const (
	Region    = "us-east-1"
	AccessKey = "emulator"
	SecretKey = "emulator-secret"
)

const dynaliteScript = `
const server = require(process.argv[1])({ createTableMs: 0, deleteTableMs: 0, updateTableMs: 0 })
server.keepAliveTimeout = 0
server.listen(0, '127.0.0.1', 4096, () => console.log('http://127.0.0.1:' + server.address().port))
process.stdin.on('end', () => process.exit()).resume()`

const motoScript = `
import logging, os, sys
from moto.server import ThreadedMotoServer
logging.getLogger("werkzeug").setLevel(logging.ERROR)
server = ThreadedMotoServer("127.0.0.1", 0, verbose=False)
server.start()
print("http://%s:%d" % server.get_host_and_port(), flush=True)
sys.stdin.read()
os._exit(0)`

// Server is a running emulator.
type Server struct {
	URL string
	cmd *exec.Cmd
}

// Dynalite starts dynalite, which treats items as AWS does.
func Dynalite(ctx context.Context) (*Server, error) {
	node, err := tools.Node.Path(ctx)
	if err != nil {
		return nil, err
	}
	link, err := tools.Dynalite.Path(ctx)
	if err != nil {
		return nil, err
	}
	script, err := filepath.EvalSymlinks(link)
	if err != nil {
		return nil, err
	}
	return Start(exec.CommandContext(ctx, node, "-e", dynaliteScript, filepath.Dir(script)))
}

// Moto starts moto, which knows table settings, S3 and STS.
func Moto(ctx context.Context) (*Server, error) {
	python, err := tools.Moto.Path(ctx)
	if err != nil {
		return nil, err
	}
	return Start(exec.CommandContext(ctx, python, "-c", motoScript))
}

// Start runs a server that prints its URL when it listens, and exits when its
// input ends. So it cannot outlive this process, however this process ends.
func Start(cmd *exec.Cmd) (*Server, error) {
	var complaints bytes.Buffer
	cmd.Stderr = &complaints
	if _, err := cmd.StdinPipe(); err != nil {
		return nil, err
	}
	output, err := cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	server := &Server{cmd: cmd}
	line, err := bufio.NewReader(output).ReadString('\n')
	if err != nil {
		server.Stop()
		return nil, fmt.Errorf("%s did not start an emulator: %w\n%s", cmd.Path, err, &complaints)
	}
	server.URL = strings.TrimSpace(line)
	return server, nil
}

// Stop ends the emulator, whose tables go with it.
func (s *Server) Stop() {
	_ = s.cmd.Process.Kill()
	_ = s.cmd.Wait()
}

// Client returns a client for an emulator. It reads nothing from the environment.
func Client(endpoint string, options ...func(*dynamodb.Options)) *dynamodb.Client {
	return dynamodb.New(dynamodb.Options{
		BaseEndpoint: aws.String(endpoint),
		Region:       Region,
		Credentials:  credentials.NewStaticCredentialsProvider(AccessKey, SecretKey, ""),
	}, options...)
}
