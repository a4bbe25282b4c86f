// Command terraform-provider-dynamodb is the plugin that Terraform and OpenTofu start.
package main

import (
	"flag"
	"log"
	"os"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6/tf6server"

	"terraform-provider-dynamodb/internal/connect"
	"terraform-provider-dynamodb/internal/provider"
)

// version is set by the release build.
var version = "dev"

func main() {
	debug := flag.Bool("debug", false, "wait for Terraform to attach, for use with a debugger")
	flag.Parse()
	provider.TuneCollector()
	var options []tf6server.ServeOpt
	if *debug {
		options = append(options, tf6server.WithManagedDebug())
	} else if !connect.DebugLogging() {
		quietFramework()
	}
	if err := tf6server.Serve("terraform.local/local/dynamodb", provider.NewServer(version), options...); err != nil {
		log.Fatal(err)
	}
}

// quietFramework stops the plugin libraries from writing trace lines for every
// attribute, which they do by default and Terraform then parses and throws away.
func quietFramework() {
	for _, name := range []string{"TF_LOG_SDK", "TF_LOG_SDK_PROTO", "TF_LOG_SDK_FRAMEWORK"} {
		if os.Getenv(name) == "" {
			_ = os.Setenv(name, "info") // It fails only for a malformed name.
		}
	}
}
