#include "worker/round.h"

#include "base/clock.h"

#include <math.h>

static const double WARM_UP_NS = 150e3;
static const double LONG_CALL_NS = 10e6;       // refilling the caches is a negligible part of it
static const double SHORTEST_SAMPLE_NS = 20e3; // a thousand times the cost of reading the clock
enum { GATE_TRIES = 3, SHARED_CACHE_CALLS = 4, PRIVATE_CACHE_BYTES = 1 << 20 };

static bool is_timed_by_device(const Trial *trial) {
  return trial->workspace->device && trial->mode == MODE_COMPUTE;
}

// A shared cache keeps the last contender's data against lines that have been used only once.
static int calls_to_fill_caches(const Trial *trial) {
  const gb_problem *problem = &trial->problem;
  size_t bytes = layout_packed_bytes(&problem->in[0]) + layout_packed_bytes(&problem->in[1]) +
                 layout_packed_bytes(&problem->out);
  return !trial->workspace->device && bytes > PRIVATE_CACHE_BYTES ? SHARED_CACHE_CALLS : 1;
}

// Another process has had the caches, or the GPU, since this trial's last turn.
static bool warm_up(Trial *trial, Reply *reply) {
  if (trial->call_ns > LONG_CALL_NS && !is_timed_by_device(trial))
    return true;
  double start = clock_now_ns();
  double elapsed = 0;
  int calls = 0;
  for (int wanted = calls_to_fill_caches(trial); elapsed < (calls < wanted ? LONG_CALL_NS : WARM_UP_NS);
       calls++) {
    if (!trial_call(trial, reply))
      return false;
    elapsed = clock_now_ns() - start;
  }
  trial->call_ns = elapsed / calls;
  return true;
}

static bool sample_on_host(Trial *trial, int calls, double *ns, Reply *reply) {
  double start = clock_now_ns();
  for (int call = 0; call < calls; call++)
    if (!trial_call(trial, reply))
      return false;
  *ns = (clock_now_ns() - start) / calls;
  return true;
}

// Where its buffers lie shifts a short cold call by a few percent, so the samples visit the replicas in turn.
// The first of a round takes the buffers that are verified.
static gb_buffers next_buffers(Trial *trial, bool cold, bool first) {
  const Replicas *replicas = &trial->workspace->replicas;
  return first || !cold || replicas->count == 0 ? trial->buffers
                                                : replicas->buffers[trial->next_replica++ % replicas->count];
}

typedef struct Call {
  const Trial *trial;
  gb_buffers buffers;
} Call;

static const char *enqueue(void *context) {
  const Call *call = context;
  return trial_run(call->trial, &call->buffers);
}

// The gate runs out now and then when the host is busy, and always when the call waits for the GPU.
static bool sample_on_device(Trial *trial, bool cold, double *ns, Reply *reply) {
  Call call = {trial, next_buffers(trial, cold, reply->sample_count == 1)};
  for (int tries = 1;; tries++) {
    gb_timing timing = {enqueue, &call, cold, !trial->ungated};
    if (!reply_unless_fault(reply, trial->workspace->device->time(&timing)))
      return false;
    *ns = timing.ns;
    if (timing.gated || trial->ungated)
      return true;
    trial->ungated = tries == GATE_TRIES;
  }
}

static bool take_samples(Trial *trial, const Request *request, Reply *reply) {
  bool on_device = is_timed_by_device(trial);
  int calls = on_device ? 1 : (int)ceil(SHORTEST_SAMPLE_NS / trial->call_ns);
  double cpu_start = clock_read_ns(CLOCK_PROCESS_CPUTIME_ID);
  double end = clock_now_ns() + request->slice_ns;
  do {
    double *ns = &reply->samples_ns[reply->sample_count++];
    if (!(on_device ? sample_on_device(trial, request->cold, ns, reply)
                    : sample_on_host(trial, calls, ns, reply)))
      return false;
    trial->call_ns = *ns;
  } while (reply->sample_count < MAX_ROUND_SAMPLES && clock_now_ns() + trial->call_ns / 2 < end);
  reply->cpu_time_ns = (clock_read_ns(CLOCK_PROCESS_CPUTIME_ID) - cpu_start) / (reply->sample_count * calls);
  reply->ungated = trial->ungated;
  return true;
}

void round_take(Trial *trial, const Request *request, Reply *reply) {
  if (!trial_stage(trial, request->verify, 1, reply))
    return;
  if (is_timed_by_device(trial) && request->cold &&
      !reply_unless_fault(reply, workspace_replicate(trial->workspace)))
    return;

  double start = clock_now_ns();
  if (!warm_up(trial, reply) || !take_samples(trial, request, reply))
    return;
  reply->round_ns = clock_now_ns() - start;
  if (!request->verify)
    return;
  // The timed calls' own output is checked, unless each of them has added to it.
  if (op_accumulates(trial->op, &trial->problem) &&
      !(trial_stage(trial, true, 1, reply) && trial_call(trial, reply)))
    return;
  trial_verify(trial, reply);
}
