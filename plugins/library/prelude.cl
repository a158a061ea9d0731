// What every program of the library starts with.

// Pastes two tokens after expanding them, as in JOIN(convert_, T).
#define JOIN(a, b) JOIN_EXPANDED(a, b)
#define JOIN_EXPANDED(a, b) a##b

#define LOAD_PLAIN(pointer, i) (pointer)[i]
#define LOAD_HALF(pointer, i) vload_half(i, pointer)
#define STORE_PLAIN(pointer, i, value) ((pointer)[i] = (value))
#define STORE_HALF(pointer, i, value) vstore_half(value, i, pointer)
