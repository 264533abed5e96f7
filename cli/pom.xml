<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.kernelfit</groupId>
    <artifactId>kernelfit</artifactId>
    <version>0.1.0</version>
  </parent>
  <artifactId>kernelfit-cli</artifactId>
  <description>The kernelfit command.</description>

  <dependencies>
    <dependency><groupId>io.kernelfit</groupId><artifactId>kernelfit-placement</artifactId></dependency>
    <dependency><groupId>io.kernelfit</groupId><artifactId>kernelfit-scanner</artifactId></dependency>
    <dependency><groupId>info.picocli</groupId><artifactId>picocli</artifactId></dependency>
    <dependency><groupId>org.slf4j</groupId><artifactId>slf4j-nop</artifactId><version>2.0.17</version><scope>runtime</scope></dependency>
  </dependencies>

  <build>
    <finalName>kernelfit</finalName>
    <plugins>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <configuration>
          <archive>
            <manifest>
              <mainClass>io.kernelfit.cli.Kernelfit</mainClass>
              <addClasspath>true</addClasspath>
              <classpathPrefix>lib/</classpathPrefix>
              <addDefaultImplementationEntries>true</addDefaultImplementationEntries>
            </manifest>
          </archive>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
        <executions>
          <execution>
            <phase>package</phase>
            <goals><goal>copy-dependencies</goal></goals>
            <configuration>
              <includeScope>runtime</includeScope>
              <outputDirectory>${project.build.directory}/lib</outputDirectory>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <!-- One real run records the classes that the command loads, which makes later starts faster. -->
      <plugin>
        <groupId>org.codehaus.mojo</groupId>
        <artifactId>exec-maven-plugin</artifactId>
        <version>3.5.0</version>
        <executions>
          <execution>
            <phase>package</phase>
            <goals><goal>exec</goal></goals>
            <configuration>
              <executable>${java.home}/bin/java</executable>
              <arguments>
                <argument>@${project.basedir}/jvm.options</argument>
                <argument>-XX:ArchiveClassesAtExit=${project.build.directory}/kernelfit.jsa</argument>
                <argument>-jar</argument>
                <argument>${project.build.directory}/kernelfit.jar</argument>
                <argument>scan</argument>
                <argument>--output=json</argument>
                <argument>${project.basedir}/../testdata/modules</argument>
              </arguments>
              <outputFile>${project.build.directory}/first-run.json</outputFile>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <!-- The launcher's tests need the packaged command. -->
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <executions>
          <execution>
            <id>launcher</id>
            <phase>integration-test</phase>
            <goals><goal>test</goal></goals>
            <configuration><includes><include>**/*IT.java</include></includes></configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
