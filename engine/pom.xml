<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.tarmill</groupId>
    <artifactId>tarmill-parent</artifactId>
    <version>0.3.0</version>
  </parent>

  <artifactId>tarmill-engine</artifactId>
  <description>Runs tasks on executors: the interface, and its form with threads in one JVM.</description>

  <dependencies>
    <dependency>
      <groupId>io.tarmill</groupId>
      <artifactId>tarmill-store</artifactId>
    </dependency>
  </dependencies>
</project>
