#include "setup/diagnosis.h"

#include "base/file.h"
#include "base/text.h"

#include <stdlib.h>

const char *cuda_version_text(int version) {
  return text_intern("%d.%d", version / 1000, version % 1000 / 10);
}

const char *capability_text(int capability) {
  return text_intern("%d.%d", capability / 10, capability % 10);
}

static void report(GArray *problems, const char *id, const char *message, const char *fix) {
  g_array_append_vals(problems, &(Problem){id, message, fix}, 1);
}

Problem diagnose_driver(const Driver *driver) {
  switch (driver->state) {
  case DRIVER_MISSING:
    return (Problem){"no-driver", "No NVIDIA driver is installed: libcuda.so.1 does not load.",
                     "If this machine has an NVIDIA GPU, install its driver (Ubuntu: ubuntu-drivers install; "
                     "Debian: apt install nvidia-driver) and reboot. Start a container with --gpus all."};
  case DRIVER_STUB:
    return (Problem){"stub-driver",
                     text_intern("%s is the toolkit's stub for linking, not a driver.", driver->library),
                     "Take its folder out of LD_LIBRARY_PATH and /etc/ld.so.conf.d."};
  case DRIVER_MISMATCHED:
    return (Problem){"driver-mismatch",
                     "The driver's library and its kernel module are of different versions.",
                     "Reboot, which loads the module that an update installed."};
  case DRIVER_NO_DEVICE:
    return (Problem){"no-device", "The NVIDIA driver is installed, but finds no GPU.",
                     "Check that lspci lists the GPU and that nvidia-smi runs; Secure Boot can block the "
                     "kernel module. Start a container with --gpus all."};
  case DRIVER_DEVICES_HIDDEN:
    return (Problem){
        "hidden-device",
        text_intern("CUDA_VISIBLE_DEVICES='%s' hides every GPU.", g_getenv("CUDA_VISIBLE_DEVICES")),
        "Unset CUDA_VISIBLE_DEVICES, or set it to an index that nvidia-smi -L lists."};
  default:
    return (Problem){"driver-error",
                     text_intern("The driver fails to start, with CUDA error %d.", driver->error),
                     "See what nvidia-smi and dmesg report; a reboot often clears it."};
  }
}

// A driver runs machine code from any toolkit of its major version, but no PTX from a newer one.
static void check_driver_age(GArray *problems, int driver, int toolkit, const char *whose) {
  if (!driver || toolkit <= driver)
    return;
  bool runs_nothing = toolkit / 1000 > driver / 1000;
  report(problems, runs_nothing ? "old-driver" : "old-driver-ptx",
         text_intern("The driver is older than the toolkit: it supports CUDA %s, and %s CUDA %s. %s",
                     cuda_version_text(driver), whose, cuda_version_text(toolkit),
                     runs_nothing ? "Nothing built with that runs." : "Machine code runs, but PTX does not."),
         text_intern("Update the driver to one for CUDA %s, or build with CUDA %s or older.",
                     cuda_version_text(toolkit), cuda_version_text(driver)));
}

static void check_architectures(GArray *problems, const GArray *gpus, const Toolkit *toolkit) {
  g_autoptr(GArray) known = gpus->len ? toolkit_architectures(toolkit) : NULL;
  for (guint i = 0; i < gpus->len && known->len; i++) {
    const Gpu *gpu = &g_array_index(gpus, Gpu, i);
    bool too_old = gpu->capability < g_array_index(known, int, 0);
    if (too_old || gpu->capability > g_array_index(known, int, known->len - 1))
      report(problems, "unsupported-gpu",
             text_intern("nvcc %s cannot build machine code for GPU %u, of compute capability %s.",
                         cuda_version_text(toolkit->version), i, capability_text(gpu->capability)),
             too_old ? "Install an older CUDA toolkit." : "Install a newer CUDA toolkit.");
  }
}

static const Toolkit *found_through(const GPtrArray *toolkits, const char *way) {
  for (guint i = 0; i < toolkits->len; i++) {
    g_auto(GStrv) ways = text_split_list(((const Toolkit *)toolkits->pdata[i])->ways->str);
    if (g_strv_contains((const char *const *)ways, way))
      return toolkits->pdata[i];
  }
  return NULL;
}

static void check_root_variable(GArray *problems, const GPtrArray *toolkits, const char *variable) {
  const char *value = g_getenv(variable);
  const Toolkit *named = found_through(toolkits, variable), *used = toolkits->len ? toolkits->pdata[0] : NULL;
  if (!value || !*value || (named && named == used))
    return;
  report(problems, "toolkit-mismatch",
         named && used ? text_intern("%s names CUDA %s in %s, but builds use CUDA %s in %s.", variable,
                                     cuda_version_text(named->version), named->root,
                                     cuda_version_text(used->version), used->root)
                       : text_intern("%s is '%s', which has no bin/nvcc.", variable, value),
         used ? text_intern("Set %s to %s, or put the toolkit that you want first in PATH.", variable,
                            used->root)
              : text_intern("Unset %s, or install the toolkit there.", variable));
}

// From the name of "libcudart.so.13.0.96"; 0 if the folder has none.
static int runtime_in(const char *folder) {
  g_auto(GStrv) files = file_list(folder, "");
  for (char **file = files; *file; file++) {
    char *end = NULL;
    long major =
        g_str_has_prefix(*file, "libcudart.so.") ? strtol(*file + strlen("libcudart.so."), &end, 10) : 0;
    if (major && *end == '.')
      return (int)(1000 * major + 10 * strtol(end + 1, NULL, 10));
  }
  return 0;
}

static void check_library_path(GArray *problems, const Toolkit *used) {
  g_auto(GStrv) folders = g_strsplit(g_getenv("LD_LIBRARY_PATH") ? g_getenv("LD_LIBRARY_PATH") : "", ":", -1);
  int version = 0;
  char **folder = folders;
  while (*folder && !(version = runtime_in(*folder)))
    folder++;
  if (version && version != used->version)
    report(problems, "library-mismatch",
           text_intern("LD_LIBRARY_PATH gives the libraries of CUDA %s in %s, but nvcc is %s.",
                       cuda_version_text(version), *folder, cuda_version_text(used->version)),
           text_intern("Replace that folder with %s/lib64.", used->root));
}

static void check_toolkit(GArray *problems, const Driver *driver, const GPtrArray *toolkits) {
  const Toolkit *used = toolkits->pdata[0], *on_path = found_through(toolkits, "PATH");
  if (!used->version) {
    report(problems, "broken-toolkit", text_intern("%s does not run.", used->nvcc),
           "Reinstall the CUDA toolkit.");
    return;
  }
  if (on_path != used)
    report(problems, on_path ? "toolkit-mismatch" : "nvcc-not-on-path",
           on_path ? text_intern("PATH gives the nvcc of CUDA %s, but %s chooses CUDA %s.",
                                 cuda_version_text(on_path->version), used->ways->str,
                                 cuda_version_text(used->version))
                   : text_intern("CUDA %s is installed, but its nvcc is not on PATH.",
                                 cuda_version_text(used->version)),
           text_intern("Put %s/bin first in PATH.", used->root));
  check_driver_age(problems, driver->cuda_version, used->version, "nvcc is from");
  check_architectures(problems, driver->gpus, used);
  check_library_path(problems, used);
}

GArray *diagnose(const Driver *driver, const GPtrArray *toolkits, int runtime) {
  GArray *problems = g_array_new(FALSE, FALSE, sizeof(Problem));
  if (driver->state != DRIVER_READY) {
    Problem problem = diagnose_driver(driver);
    g_array_append_val(problems, problem);
  }
  if (toolkits->len)
    check_toolkit(problems, driver, toolkits);
  else if (driver->gpus->len)
    report(problems, "no-toolkit", "No CUDA toolkit was found, so nothing can be built for the GPU.",
           text_intern("Install the CUDA toolkit, %s or older.", cuda_version_text(driver->cuda_version)));
  if (!toolkits->len || runtime != ((const Toolkit *)toolkits->pdata[0])->version)
    check_driver_age(problems, driver->cuda_version, runtime, "this gpubench was built with");
  check_root_variable(problems, toolkits, "CUDA_PATH");
  check_root_variable(problems, toolkits, "CUDA_HOME");
  if (!runtime && driver->gpus->len)
    report(problems, "built-without-cuda", "This gpubench was built without CUDA, so it cannot run a kernel.",
           "Build it again with -DGPUBENCH_CUDA=ON, and the toolkit's nvcc on PATH.");
  return problems;
}
