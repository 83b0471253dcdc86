#include "../case.hlsli"

int area(struct Box box);
struct Box { int width, height; };
int area(struct Box box) { return box.width * box.height; }
MAIN { put(area((Box)I(3))); } //= 9
