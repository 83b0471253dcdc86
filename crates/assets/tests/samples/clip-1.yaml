type: clip
version: 1
name: Animation_0
duration: 2000.0
ticks_per_second: 1000.0
channels:
- node: Elbow
  bone: 0
  positions: AAAAAAAAgD4AAAAAAAAAAA==
  rotations: AAAAAAAAAAAAAAAAAAAAAAAAgD8AAPpEAAAAAAAAAAD0BDU/9AQ1Pw==
  scales: AAAAAAAAgD8AAIA/AACAPw==
