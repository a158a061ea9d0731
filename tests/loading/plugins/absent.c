// A library that is linked against but never found.
__attribute__((visibility("default"))) int gantry_test_absent(void) { return 0; }
