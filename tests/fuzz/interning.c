// GLib abandons its table of interned strings each time that it grows, on purpose. The linker sends our
// calls here, so that LeakSanitizer reports every leak but that one.
#include <sanitizer/lsan_interface.h>

const char *real_intern(const char *text) __asm__("__real_g_intern_string");
const char *wrapped_intern(const char *text) __asm__("__wrap_g_intern_string");

const char *wrapped_intern(const char *text) {
  __lsan_disable();
  const char *interned = real_intern(text);
  __lsan_enable();
  return interned;
}
