<?xml version="1.0" encoding="UTF-8"?>
<asset>
  <type>clip</type>
  <version>1</version>
  <name>Animation_0</name>
  <duration>2000.0</duration>
  <ticks_per_second>1000.0</ticks_per_second>
  <channels>
    <item>
      <node>Elbow</node>
      <bone>0</bone>
      <positions>AAAAAAAAgD4AAAAAAAAAAA==</positions>
      <rotations>AAAAAAAAAAAAAAAAAAAAAAAAgD8AAPpEAAAAAAAAAAD0BDU/9AQ1Pw==</rotations>
      <scales>AAAAAAAAgD8AAIA/AACAPw==</scales>
    </item>
  </channels>
</asset>
