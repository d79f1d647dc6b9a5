/* With an argument it works for less than a sample's interval and ends. Without one it never ends. */
#include <stdio.h>
#include <time.h>

static void spin(long micros) {
  clock_t end = clock() + micros;
  while (clock() < end) {
    for (volatile int i = 0; i < 40000; i++) {
    }
  }
}

void one_part(void) { spin(300); }

static void three_parts(void) { spin(900); }

int main(int count, char **arguments) {
  if (count == 1) {
    puts("ready");
    fflush(stdout);
  }
  do {
    one_part();
    three_parts();
  } while (count == 1);
  return 0;
}
