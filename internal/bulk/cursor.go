package bulk

import "terraform-provider-dynamodb/internal/item"

// After is the cursor just past key, which no item needs to have.
func After(key item.Item) Cursor { return Cursor{key: key.SDK()} }
