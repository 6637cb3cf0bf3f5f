#include "controller.h"

#include "build_id.h"
#include "commands.h"
#include "frame.h"
#include "guard.h"
#include "lines.h"
#include "scan.h"
#include "sender.h"

namespace controller {
namespace {

using lines::setup;

constexpr uint32_t MS = 1000;

uint32_t hello_us;
uint32_t scan_due_us;
uint32_t sent_us;
uint32_t refreshed_until_us;
uint32_t refresh_interval_us;
bool was_in_contact;
bool rows_released;

void say_hello(uint32_t now_us) {
  hello_us = now_us;
  sender::send(wire::Hello{0, wire::VERSION, BUILD_ID, now_us, setup.rows, setup.columns, setup.setup,
                           board::was_reset_by_watchdog()});
}

void start_scanning(uint32_t now_us) {
  scan_due_us = refreshed_until_us = now_us;
  refresh_interval_us = wire::REFRESH_MS * MS / setup.columns;
  rows_released = false;
}

uint8_t columns_to_refresh(uint32_t now_us) {
  // Scans this slow would overshoot the round by a whole scan, so they send everything.
  if (now_us - refreshed_until_us > wire::REFRESH_MS * MS / 2 + refresh_interval_us / 2) {
    refreshed_until_us = now_us;
    return setup.columns;
  }
  uint8_t count = 0;
  for (; now_us - refreshed_until_us >= refresh_interval_us; ++count)
    refreshed_until_us += refresh_interval_us;
  return count;
}

// True if there is a frame to send.
bool scan_once(uint32_t now_us) {
  // Keeps to the grid of a fixed rate, but does not hurry to make up for a slow scan.
  scan_due_us += setup.period_us;
  if (int32_t(now_us - scan_due_us) > 0) scan_due_us = now_us;
  if (rows_released) lines::drive_rows();
  const bool owed = was_in_contact || scan::is_full() || now_us - sent_us >= wire::QUIET_FRAME_MS * MS;
  const scan::Outcome outcome = scan::run(now_us, owed ? columns_to_refresh(now_us) : 0);
  rows_released = outcome.overload;
  if (rows_released) {
    lines::release_rows();
    scan_due_us = now_us + wire::RETRY_MS * MS;
    sender::send(wire::Overload{0, guard::row, outcome.overload});
  }
  was_in_contact = outcome.contact;
  return owed || outcome.contact;
}

}  // namespace

void begin() { say_hello(board::now_us()); }

void step() {
  const uint32_t now_us = board::now_us();
  const bool scanned = setup.rows && int32_t(now_us - scan_due_us) >= 0 && scan_once(now_us);
  // Answers and hellos wait for the line, so they go before the new frame takes it.
  const bool rewired = commands::serve(now_us);
  if (now_us - hello_us >= (setup.rows ? wire::BUSY_HELLO_MS : wire::IDLE_HELLO_MS) * MS) say_hello(now_us);
  if (rewired) {
    start_scanning(now_us);
  } else if (scanned && setup.rows) {
    sent_us = now_us;
    frame::send();
  }
  sender::pump();
}

}  // namespace controller
