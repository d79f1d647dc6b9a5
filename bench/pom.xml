<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.throttlelab</groupId>
    <artifactId>throttlelab-parent</artifactId>
    <version>0.2.0</version>
  </parent>
  <artifactId>throttlelab-bench</artifactId>

  <dependencies>
    <dependency>
      <groupId>dev.throttlelab</groupId>
      <artifactId>throttlelab</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>dev.throttlelab</groupId>
      <artifactId>throttlelab</artifactId>
      <version>${project.version}</version>
      <type>test-jar</type>
    </dependency>
    <dependency>
      <groupId>dev.throttlelab</groupId>
      <artifactId>throttlelab-agent</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>org.seleniumhq.selenium</groupId>
      <artifactId>selenium-chrome-driver</artifactId>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
        <executions>
          <execution>
            <!-- For bench/java. -->
            <phase>package</phase>
            <goals>
              <goal>build-classpath</goal>
            </goals>
            <configuration>
              <outputFile>${project.build.directory}/classpath</outputFile>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
