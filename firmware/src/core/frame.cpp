#include "frame.h"

#include <string.h>

#include "sender.h"

namespace frame {
namespace {

constexpr uint16_t MOST_TAXELS = wire::MAX_LINES * wire::MAX_LINES;

struct Buffer {
  wire::FrameHead head;
  uint8_t columns[wire::MAX_LINES / 2 + wire::MAX_LINES * (1 + wire::MAX_LINES / 8)];
  uint8_t codes[MOST_TAXELS / 8 * 7];
  uint8_t extras[MOST_TAXELS];
};

Buffer buffers[2];
static_assert(sizeof buffers <= 4400, "the thresholds and the stack need the rest of the 8 KB");
Buffer* filling = buffers;
const uint8_t* last_code;
uint16_t seq;

}  // namespace

namespace detail {
uint8_t* column_nibbles;
uint8_t* record;
uint8_t* mask_end;
uint8_t* extra;
}  // namespace detail

uint8_t* begin(uint32_t time_us, uint8_t rows, uint8_t columns, uint8_t zero) {
  using namespace detail;
  filling->head = {wire::FrameHead::ID, seq, time_us, rows, columns, zero};
  column_nibbles = filling->columns;
  record = column_nibbles + (columns + 1) / 2;
  memset(column_nibbles, 0, record - column_nibbles);
  extra = filling->extras;
  return filling->codes;
}

void end(const uint8_t* codes_end) { last_code = codes_end; }

void send() {
  sender::start({reinterpret_cast<const uint8_t*>(filling), detail::record}, {filling->codes, last_code},
                {filling->extras, detail::extra});
  filling = filling == buffers ? buffers + 1 : buffers;
  ++seq;
}

}  // namespace frame
