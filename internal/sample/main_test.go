package sample_test

import (
	"testing"

	"terraform-provider-dynamodb/internal/dev/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }
