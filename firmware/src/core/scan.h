// One scan of the matrix into a frame.
//
// With every row selected, one conversion gives a column's total. Only columns that were in
// contact, whose total has changed, or that are due to be sent whole are then read row by row.
#pragma once
#include "packets.h"

namespace scan {

struct Outcome {
  // Some reading was over its threshold.
  bool contact;
  // Not zero if the scan before this one overloaded a row.
  uint16_t overload;
};

// Call after lines::claim().
void reset();
void tune(const wire::Tune& tuning);
bool is_full();
void set_levels(const wire::Thresholds& thresholds);
// Sends `refreshed` columns whole, continuing from where the last scan stopped.
Outcome run(uint32_t time_us, uint8_t refreshed);

}  // namespace scan
