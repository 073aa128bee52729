<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.tarmill</groupId>
    <artifactId>tarmill-parent</artifactId>
    <version>0.3.0</version>
  </parent>

  <artifactId>tarmill-text</artifactId>
  <description>Text for people: numbers, sizes and times in messages, and commands that can be pasted.</description>
</project>
