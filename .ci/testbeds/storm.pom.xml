<!-- The jars of a Storm home, for storm.sh. Nothing is built from this. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>vrb</groupId>
  <artifactId>storm-home</artifactId>
  <version>0</version>
  <packaging>pom</packaging>
  <dependencies>
    <dependency>
      <groupId>org.apache.storm</groupId>
      <artifactId>storm-core</artifactId>
      <version>2.8.2</version>
      <exclusions>
        <exclusion>
          <groupId>org.apache.storm</groupId>
          <artifactId>storm-clojure</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
  </dependencies>
</project>
