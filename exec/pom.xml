<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.tarmill</groupId>
    <artifactId>tarmill-parent</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>tarmill-exec</artifactId>
  <description>Runs one program on one file safely: scratch, environment, limits and the process tree.</description>

  <dependencies>
    <dependency>
      <groupId>io.tarmill</groupId>
      <artifactId>tarmill-testkit</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>
