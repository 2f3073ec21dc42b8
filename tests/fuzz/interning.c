// GLib abandons its table of interned strings each time that it grows, on purpose. This hides those tables
// from LeakSanitizer, and no other leak of ours.
#include <sanitizer/lsan_interface.h>

// The first table is made while the libraries start, which is between these two.
__attribute__((used, section(".preinit_array"))) static void (*const before_libraries)(void) = __lsan_disable;

__attribute__((constructor)) static void after_libraries(void) {
  __lsan_enable();
}

// The linker sends our calls here.
const char *wrapped_intern(const char *text) __asm__("__wrap_g_intern_string");
const char *real_intern(const char *text) __asm__("__real_g_intern_string");

const char *wrapped_intern(const char *text) {
  __lsan_disable();
  const char *interned = real_intern(text);
  __lsan_enable();
  return interned;
}
