package httpclient

import "math"

func descriptorLimit() uint64 { return math.MaxUint64 }
