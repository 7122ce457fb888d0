<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0"
         xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <groupId>io.github.waybillmq</groupId>
  <artifactId>waybill-interop</artifactId>
  <version>0-SNAPSHOT</version>
  <description>Tests of Waybill through the unmodified Java clients of IBM MQ and ActiveMQ.</description>

  <properties>
    <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
    <maven.compiler.release>17</maven.compiler.release>
    <waybill.binary>${project.basedir}/../waybill</waybill.binary>
    <test.sources>${project.basedir}/src/test/java</test.sources>

    <!-- The newest client of each vendor. -Dpair=previous and -Dpair=javax choose others. -->
    <pair>current</pair>
    <ibm.artifact>com.ibm.mq.jakarta.client</ibm.artifact>
    <ibm.version>10.0.1.0</ibm.version>
    <activemq.version>6.3.3</activemq.version>
    <spring.version>6.2.19</spring.version>
    <excluded.tests>**/ExamplesTest.java</excluded.tests>
  </properties>

  <dependencies>
    <dependency>
      <groupId>com.ibm.mq</groupId>
      <artifactId>${ibm.artifact}</artifactId>
      <version>${ibm.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.apache.activemq</groupId>
      <artifactId>activemq-client</artifactId>
      <version>${activemq.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.springframework</groupId>
      <artifactId>spring-jms</artifactId>
      <version>${spring.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.springframework</groupId>
      <artifactId>spring-context</artifactId>
      <version>${spring.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.junit.jupiter</groupId>
      <artifactId>junit-jupiter</artifactId>
      <version>5.14.5</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-nop</artifactId>
      <version>2.0.20</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <directory>${project.basedir}/target/${pair}</directory>
    <testSourceDirectory>${test.sources}</testSourceDirectory>
    <plugins>
      <plugin>
        <artifactId>maven-resources-plugin</artifactId>
        <version>3.3.1</version>
      </plugin>
      <plugin>
        <artifactId>maven-compiler-plugin</artifactId>
        <version>3.13.0</version>
        <configuration>
          <testExcludes>
            <testExclude>${excluded.tests}</testExclude>
          </testExcludes>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <version>3.5.4</version>
        <configuration>
          <argLine>-XX:TieredStopAtLevel=1 -XX:+UseSerialGC</argLine>
          <failIfNoTests>true</failIfNoTests>
          <!-- IBM's client writes its log and failure dumps to the working directory. -->
          <workingDirectory>${project.build.directory}</workingDirectory>
          <systemPropertyVariables>
            <waybill.binary>${waybill.binary}</waybill.binary>
          </systemPropertyVariables>
        </configuration>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <!-- ExamplesTest needs ActiveMQ's broker, and runs with the default pair only. -->
    <profile>
      <id>examples</id>
      <activation>
        <property>
          <name>!pair</name>
        </property>
      </activation>
      <properties>
        <excluded.tests>none</excluded.tests>
      </properties>
      <dependencies>
        <dependency>
          <groupId>org.apache.activemq</groupId>
          <artifactId>activemq-broker</artifactId>
          <version>${activemq.version}</version>
          <scope>test</scope>
        </dependency>
      </dependencies>
    </profile>

    <!-- The JORAM suite and IBM's Spring Boot starter, in the versions used here, need jakarta.jms. -->
    <profile>
      <id>jakarta</id>
      <activation>
        <property>
          <name>pair</name>
          <value>!javax</value>
        </property>
      </activation>
      <dependencies>
        <dependency>
          <groupId>org.apache.activemq.tooling</groupId>
          <artifactId>activemq-joram-jms-tests</artifactId>
          <version>6.2.8</version>
          <scope>test</scope>
        </dependency>
        <dependency>
          <groupId>junit</groupId>
          <artifactId>junit</artifactId>
          <version>4.13.2</version>
          <scope>test</scope>
        </dependency>
        <dependency>
          <groupId>com.ibm.mq</groupId>
          <artifactId>mq-jms-spring-boot-starter</artifactId>
          <version>3.5.15</version>
          <scope>test</scope>
          <exclusions>
            <exclusion>
              <groupId>org.springframework.boot</groupId>
              <artifactId>spring-boot-starter-logging</artifactId>
            </exclusion>
          </exclusions>
        </dependency>
      </dependencies>
    </profile>

    <profile>
      <id>previous</id>
      <activation>
        <property>
          <name>pair</name>
          <value>previous</value>
        </property>
      </activation>
      <properties>
        <ibm.version>9.4.5.1</ibm.version>
        <activemq.version>6.1.8</activemq.version>
      </properties>
    </profile>

    <profile>
      <id>javax</id>
      <activation>
        <property>
          <name>pair</name>
          <value>javax</value>
        </property>
      </activation>
      <properties>
        <ibm.artifact>com.ibm.mq.allclient</ibm.artifact>
        <ibm.version>9.4.5.0</ibm.version>
        <activemq.version>5.19.9</activemq.version>
        <spring.version>5.3.39</spring.version>
        <test.sources>${project.basedir}/target/javax/rewritten-sources</test.sources>
      </properties>
      <build>
        <plugins>
          <plugin>
            <artifactId>maven-antrun-plugin</artifactId>
            <version>3.1.0</version>
            <executions>
              <execution>
                <id>rewrite-for-javax</id>
                <phase>generate-test-sources</phase>
                <goals>
                  <goal>run</goal>
                </goals>
                <configuration>
                  <target>
                    <delete dir="${test.sources}"/>
                    <copy todir="${test.sources}" encoding="UTF-8">
                      <fileset dir="${project.basedir}/src/test/java" excludes="**/Joram*,**/SpringBoot*"/>
                      <filterchain>
                        <replaceregex pattern="(com\.ibm\.[a-z.]+)\.jakarta\." replace="\1." flags="g"/>
                        <replacestring from="jakarta.jms" to="javax.jms"/>
                      </filterchain>
                    </copy>
                  </target>
                </configuration>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>
  </profiles>
</project>
