<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.tarmill</groupId>
    <artifactId>tarmill-parent</artifactId>
    <version>0.3.0</version>
  </parent>

  <artifactId>tarmill-exec</artifactId>
  <description>Runs one program on one file safely: scratch, environment, limits and the process tree.</description>

  <dependencies>
    <dependency>
      <groupId>io.tarmill</groupId>
      <artifactId>tarmill-store</artifactId>
    </dependency>
    <!-- Java's own process API gives no session, no signal number and no CPU time, and costs threads. -->
    <dependency>
      <groupId>net.java.dev.jna</groupId>
      <artifactId>jna</artifactId>
      <version>5.19.1</version>
    </dependency>
    <dependency>
      <groupId>com.fasterxml.jackson.core</groupId>
      <artifactId>jackson-core</artifactId>
    </dependency>
    <dependency>
      <groupId>org.apache.commons</groupId>
      <artifactId>commons-lang3</artifactId>
    </dependency>
    <dependency>
      <groupId>org.apache.commons</groupId>
      <artifactId>commons-compress</artifactId>
    </dependency>
    <dependency>
      <groupId>commons-io</groupId>
      <artifactId>commons-io</artifactId>
    </dependency>
    <dependency>
      <groupId>commons-codec</groupId>
      <artifactId>commons-codec</artifactId>
    </dependency>
    <dependency>
      <groupId>io.tarmill</groupId>
      <artifactId>tarmill-text</artifactId>
    </dependency>
    <dependency>
      <groupId>io.tarmill</groupId>
      <artifactId>tarmill-testkit</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>
