// What every program of the library starts with.

// Pastes two tokens after expanding them, as in JOIN(convert_, T).
#define JOIN(a, b) JOIN_EXPANDED(a, b)
#define JOIN_EXPANDED(a, b) a##b
