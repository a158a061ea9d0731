// A change here has the bundle built again.
uchar curve(uchar level) { return WHITE - level; }
