package example;

import org.springframework.boot.ApplicationRunner;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.annotation.Bean;
import org.springframework.jms.core.JmsTemplate;

/** Sends a message and receives it. The address is in application.properties. */
@SpringBootApplication
public class Hello {
    public static void main(String[] args) {
        SpringApplication.run(Hello.class, args).close();
    }

    @Bean
    ApplicationRunner sendAndReceive(JmsTemplate jms) {
        return args -> {
            jms.convertAndSend("DEV.QUEUE.1", "hello from Spring Boot");
            System.out.println("Received: " + jms.receiveAndConvert("DEV.QUEUE.1"));
        };
    }
}
