package disk

import "golang.org/x/sys/windows"

// Free returns how many more bytes may be written to the disk that holds dir.
func Free(dir string) (int64, error) {
	var free uint64
	path, err := windows.UTF16PtrFromString(dir)
	if err == nil {
		err = windows.GetDiskFreeSpaceEx(path, &free, nil, nil)
	}
	return int64(free), err
}
