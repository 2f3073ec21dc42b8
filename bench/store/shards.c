// Shards belong to one run if they have the same arguments and labels, and no index comes twice.
#include "store/files.h"

// Without a `job` label to tell them apart, tonight's shard must not fill last night's gap.
static const gint64 max_unlabelled_span_us = 12 * G_TIME_SPAN_HOUR;

static double shard_number(const Run *run, const char *key) {
  return record_number(json_object_get(run->record, "shard"), key);
}

char *run_selection(const Run *run) {
  static const char *const others[] = {"--out",     "--label", "--shard",     "--device", "--save",
                                       "--against", "--seed",  "--threshold", NULL};
  const json_t *command = json_object_get(run->record, "command");
  GString *selection = g_string_new(NULL);
  for (size_t i = 1; i < json_array_size(command); i++) {
    const char *argument = json_string_value(json_array_get(command, i));
    if (!argument)
      continue;
    g_autofree char *option = g_strndup(argument, strcspn(argument, "="));
    if (!g_strv_contains(others, option))
      g_string_append_printf(selection, " %s", argument);
    else if (!strchr(argument, '='))
      i++;
  }
  return g_string_free(selection, FALSE);
}

static bool same_job(const Run *first, const Run *later) {
  const json_t *labels = json_object_get(first->record, "labels");
  const json_t *later_labels = json_object_get(later->record, "labels");
  if (shard_number(first, "count") != shard_number(later, "count") ||
      (labels != later_labels && !json_equal(labels, later_labels)))
    return false;
  if (!json_object_get(labels, "job") && later->started_us - first->started_us > max_unlabelled_span_us)
    return false;
  g_autofree char *selection = run_selection(first), *later_selection = run_selection(later);
  return g_str_equal(selection, later_selection);
}

// Takes the shard unless the group already has it whole. A retry replaces what was cut short.
static bool group_take(GPtrArray *group, Run *shard) {
  for (guint i = 0; i < group->len; i++) {
    const Run *member = group->pdata[i];
    if (shard_number(member, "index") != shard_number(shard, "index"))
      continue;
    if (member->complete)
      return false;
    g_ptr_array_remove_index(group, i);
    break;
  }
  g_ptr_array_add(group, shard);
  return true;
}

static bool joins_a_group(GPtrArray *groups, Run *shard) {
  for (guint i = groups->len; i-- > 0;) {
    GPtrArray *group = groups->pdata[i];
    if (same_job(group->pdata[0], shard))
      return group_take(group, shard);
  }
  return false;
}

static Run *group_merge(GPtrArray *group) {
  Run *run = g_ptr_array_steal_index(group, 0);
  run->complete &= group->len + 1 >= shard_number(run, "count");
  for (guint i = 0; i < group->len; i++) {
    const Run *shard = group->pdata[i];
    g_array_append_vals(run->rows, shard->rows->data, shard->rows->len);
    run->complete &= shard->complete;
  }
  return run;
}

void runs_join_shards(GPtrArray *runs) {
  gsize count = 0;
  g_autofree Run **parts = (Run **)g_ptr_array_steal(runs, &count);
  g_autoptr(GPtrArray) groups = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
  for (gsize i = 0; i < count; i++) {
    if (shard_number(parts[i], "count") > 1 && joins_a_group(groups, parts[i]))
      continue;
    GPtrArray *group = g_ptr_array_new_with_free_func((GDestroyNotify)run_free);
    g_ptr_array_add(group, parts[i]);
    g_ptr_array_add(groups, group);
  }
  for (guint i = 0; i < groups->len; i++)
    g_ptr_array_add(runs, group_merge(groups->pdata[i]));
}
