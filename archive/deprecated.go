package archive

import "context"

// Outpost is the former name of [WorkerCollection].
//
// Deprecated: Use WorkerCollection.
type Outpost = WorkerCollection

// Outpost is the former name of [Collection.Worker].
//
// Deprecated: Use Worker.
func (c *Collection) Outpost() *WorkerCollection {
	return c.Worker()
}

// Adopt is the former name of [Collection.Register].
//
// Deprecated: Use Register.
func (c *Collection) Adopt(ctx context.Context, manifest []byte) (file string, err error) {
	return c.Register(ctx, manifest)
}

// AdoptAll is the former name of [Collection.RegisterAll].
//
// Deprecated: Use RegisterAll.
func (c *Collection) AdoptAll(ctx context.Context) (uploaded map[string]bool, err error) {
	return c.RegisterAll(ctx)
}

// Answer is the former name of [Collection.LookupForWorker].
//
// Deprecated: Use LookupForWorker.
func (c *Collection) Answer(request []byte) (response []byte) {
	return c.LookupForWorker(request)
}

// Ship is the former name of [WorkerCollection.Upload].
//
// Deprecated: Use Upload.
func (w *WorkerCollection) Ship(ctx context.Context, deliver func(manifest []byte)) error {
	return w.Upload(ctx, deliver)
}

// Unshipped is the former name of [WorkerCollection.NotUploaded].
//
// Deprecated: Use NotUploaded.
func (w *WorkerCollection) Unshipped() (names []string) {
	return w.NotUploaded()
}
