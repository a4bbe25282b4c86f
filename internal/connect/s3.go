package connect

import (
	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"
)

// S3 returns a client for S3 in the provider's region.
func (c *Connection) S3() *s3.Client { return s3.NewFromConfig(c.Config, c.settings.s3Options) }

func (s Settings) s3Options(options *s3.Options) {
	options.APIOptions = append(options.APIOptions, attemptMiddleware()...)
	options.RetryMaxAttempts = 0
	options.HTTPClient = limitOnlySilence(options.HTTPClient)
	if s.S3Endpoint != "" {
		options.BaseEndpoint = &s.S3Endpoint
		options.APIOptions = append(options.APIOptions, suggestHTTP("s3_endpoint", s.S3Endpoint))
	}
	if options.BaseEndpoint != nil {
		options.UsePathStyle = true // An emulator has no host name for each bucket.
		options.EndpointOptions.UseFIPSEndpoint = aws.FIPSEndpointStateDisabled
		options.EndpointOptions.UseDualStackEndpoint = aws.DualStackEndpointStateDisabled
	}
}
