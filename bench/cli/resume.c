#include "cli/resume.h"

#include "base/file.h"
#include "base/text.h"
#include "cli/measuring.h"
#include "cli/options.h"

#include <sys/stat.h>
#include <unistd.h>

static bool asked;

const Option resume_option_table[] = {
    {"resume", OPTION_FLAG, &asked, NULL,
     "Complete the newest interrupted run in --out, with the options that it was started with"},
    {NULL},
};

static char **recorded_arguments(const Run *run) {
  const json_t *command = json_object_get(run->record, "command");
  g_autoptr(GStrvBuilder) arguments = g_strv_builder_new();
  for (size_t i = 1; json_is_string(json_array_get(command, i)); i++)
    g_strv_builder_add(arguments, json_string_value(json_array_get(command, i)));
  return g_strv_builder_end(arguments);
}

// Without --resume, and without --out and its value.
static char *choices_in(const char *const *arguments) {
  GString *choices = g_string_new(NULL);
  for (; *arguments; arguments++)
    if (strcmp(*arguments, "--out") == 0 && arguments[1])
      arguments++;
    else if (strcmp(*arguments, "--resume") != 0 && !g_str_has_prefix(*arguments, "--out="))
      g_string_append_printf(choices, "%s\n", *arguments);
  return g_string_free(choices, FALSE);
}

// A record names plug-ins to load, so one that is followed unseen must be this user's, from this host.
static bool can_resume(const Command *command, const Run *run, const char *record_path) {
  g_auto(GStrv) arguments = recorded_arguments(run);
  g_autofree char *recorded = choices_in((const char *const *)arguments);
  g_autofree char *typed = choices_in(options_arguments());
  const char *host = record_text(json_object_get(run->record, "machine"), "host");
  struct stat file;
  bool trusted = stat(record_path, &file) == 0 && file.st_uid == geteuid() && !(file.st_mode & S_IWOTH);
  return !run->complete && g_strcmp0(arguments[0], command->name) == 0 &&
         g_strcmp0(host, g_get_host_name()) == 0 &&
         (strcmp(typed, recorded) == 0 ||
          (strcmp(typed, text_intern("%s\n", command->name)) == 0 && trusted));
}

static bool adopt_interrupted_run(const Command *command, GError **error) {
  char *folder = measuring_options.out;
  g_auto(GStrv) ids = file_list(folder, ".json"); // they sort by time
  for (size_t i = g_strv_length(ids); i-- > 0;) {
    g_autofree char *csv_path = g_strdup_printf("%s/%s.csv", folder, ids[i]);
    g_autofree char *record_path = g_strdup_printf("%s/%s.json", folder, ids[i]);
    g_autoptr(Run) run = run_read(csv_path, NULL);
    if (!run || !can_resume(command, run, record_path))
      continue;
    g_auto(GStrv) arguments = recorded_arguments(run);
    g_auto(GStrv) operands = options_parse(command, arguments, error);
    measuring_options.out = folder;
    measuring_options.resume = (char *)g_intern_string(csv_path);
    return operands != NULL;
  }
  return fail(error, EXIT_BAD_INPUT,
              "--resume: %s has no interrupted %s from this host with these options. If it had not begun to "
              "measure, start it again",
              folder, command->name);
}

bool resume_if_asked(const Command *command, GError **error) {
  measuring_options.can_resume = true;
  return !asked || adopt_interrupted_run(command, error);
}
