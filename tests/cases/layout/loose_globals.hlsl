// Rule 13: a global without `static` is a uniform, even when const and initialised.
//@ run: -fvk-bind-globals 0 0
//@ in b0: 2.0 3
//@ has: OpVariable Uniform $Globals
#include "../case.hlsli"

const float scale = 10; //! warning
int count;
static const float fixed = 10;
MAIN { put(scale); put(count); put(fixed); } //= 2.0 3 10.0
