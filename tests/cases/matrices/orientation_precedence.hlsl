// Rule 2: a keyword beats the pragma, which beats the flag.
//@ in b0: 0.0..40.0
//@ run:
//@ out u0: 4.0 | 9.0 20.0 | 25.0 36.0
//@ run: -Zpr
//@ out u0: 1.0 | 9.0 20.0 | 25.0 36.0
#include "../case.hlsli"

cbuffer Matrices : register(b0) {
    float2x2 byFlag;
#pragma pack_matrix(row_major)
    float2x2 byPragma;
    column_major float2x2 keywordOverRows;
#pragma pack_matrix(column_major)
    row_major float2x2 keywordOverColumns;
    float2x2 pragmaOverFlag;
};
MAIN {
    put(byFlag[0][1]);
    put(byPragma[0][1]);
    put(keywordOverRows[0][1]);
    put(keywordOverColumns[0][1]);
    put(pragmaOverFlag[0][1]);
}
