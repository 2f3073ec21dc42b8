// Against the number of dark pixels, their sum is a convex curve with a corner for each threshold. A level's
// shortfall gives the tangent of that slope. The variance is a convex function on the same plane, so nowhere
// on the curve is it larger than where neighbouring tangents meet. The tangents of consecutive levels meet on
// the curve itself, and when such a point beats all the others, it is the answer.
#include "cpu/otsu.h"

enum { TOP = LEVELS - 1, CUTS = PROBES / 2 };

// Between two neighbours among the levels surveyed.
typedef struct Gap {
  int low, high;
  double variance; // the most that it can hold
} Gap;

static Gap gap_above(const OtsuSearch *search, int low) {
  Gap gap = {low, search->next[low], 0};
  const double dark = (search->shortfalls[gap.high] - search->shortfalls[low]) / (gap.high - low);
  const double dark_sum = low * dark - search->shortfalls[low], light = search->pixels - dark;
  if (dark > 0 && light > 0) {
    const double distance = (search->sum - dark_sum) / light - dark_sum / dark;
    gap.variance = dark * light * distance * distance;
  }
  return gap;
}

// A gap too narrow for `count` probes gets some twice.
static void spread_probes(uint8_t *probes, int count, Gap gap) {
  for (int i = 0; i < count; i++)
    probes[i] = (uint8_t)(gap.low + ((gap.high - gap.low) * (i + 1) + count / 2) / (count + 1));
}

void otsu_start(OtsuSearch *search, double pixels) {
  search->pixels = pixels;
  search->sum = -1;
  search->next[0] = TOP;
  search->probes[0] = 0;
  spread_probes(search->probes + 1, PROBES - 1, (Gap){0, TOP});
}

static void record(OtsuSearch *search, int level, double distance) {
  search->shortfalls[level] = (distance + level * search->pixels - search->sum) / 2;
  int low = 0;
  while (search->next[low] < level)
    low = search->next[low];
  if (low < level && level < search->next[low]) {
    search->next[level] = search->next[low];
    search->next[low] = (uint8_t)level;
  }
}

bool otsu_continue(OtsuSearch *search, const int64_t distances[PROBES]) {
  if (search->sum < 0) {
    search->sum = (double)distances[0];
    search->shortfalls[TOP] = TOP * search->pixels - search->sum;
  }
  for (int i = 0; i < PROBES; i++)
    record(search, search->probes[i], (double)distances[i]);

  Gap best = {0, 1, 0}, second = best;
  for (int low = 0; low < TOP; low = search->next[low]) {
    const Gap gap = gap_above(search, low);
    if (gap.variance > best.variance) {
      second = best;
      best = gap;
    } else if (gap.variance > second.variance) {
      second = gap;
    }
  }
  search->level = best.low;
  if (second.high - second.low > 1) {
    spread_probes(search->probes, CUTS, best);
    spread_probes(search->probes + CUTS, CUTS, second);
  } else {
    spread_probes(search->probes, PROBES, best);
  }
  return best.high - best.low > 1;
}
