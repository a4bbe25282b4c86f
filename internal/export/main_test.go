package export_test

import (
	"testing"

	"terraform-provider-dynamodb/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }
