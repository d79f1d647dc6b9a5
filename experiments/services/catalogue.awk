# Prints the shop's 50,000 items as JSON lines. Each line is padded to 256 bytes, so that a reader can seek to an item.
function word() {
  state = state * 16807 % 2147483647
  return words[state % count + 1]
}

BEGIN {
  count = split("Oak Steel Linen Glass Copper Wool Red Green Blue Small Large Round Folding Lamp Chair Table Shelf " \
    "Kettle Basket Mirror Clock Rug Bowl", words)
  state = 1
  for (id = 0; id < 50000; id++) {
    name = word() " " word()
    description = word()
    for (i = 1; i < 16; i++) {
      description = description " " word()
    }
    printf "%-255s\n", sprintf("{\"id\":%d,\"name\":\"%s\",\"description\":\"%s\",\"cents\":%d}", id, name, description, state % 20000)
  }
}
