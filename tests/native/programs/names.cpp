// C++ names, of functions both inlined and not.
#include "rest.h"

namespace shop {
template <typename Item> struct Queue {
    __attribute__((always_inline)) void wait(const Item &) {
        rest();
        STAY();
    }
    OWN_FRAME void operator()(const Item &item) {
        wait(item);
    }
};
} // namespace shop

int main() {
    shop::Queue<long>()(1);
    STAY();
}
