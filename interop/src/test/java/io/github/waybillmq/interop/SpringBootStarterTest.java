package io.github.waybillmq.interop;

import static org.junit.jupiter.api.Assertions.assertEquals;

import org.junit.jupiter.api.Test;
import org.springframework.boot.Banner;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.autoconfigure.jms.activemq.ActiveMQAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.jms.core.JmsTemplate;

/** IBM's Spring Boot starter, with its default queue manager, channel and credentials. */
class SpringBootStarterTest {
    /** An application would have one client on its class path; these tests have both. */
    @EnableAutoConfiguration(exclude = ActiveMQAutoConfiguration.class)
    static class Application {}

    @Test
    void connectsWithOnlyTheAddressSet() throws Exception {
        Waybill server = Waybill.shared();
        String queue = server.defineQueue();
        try (ConfigurableApplicationContext context = new SpringApplicationBuilder(Application.class)
                .bannerMode(Banner.Mode.OFF)
                .run("--ibm.mq.connName=" + Waybill.HOST + "(" + server.mqPort() + ")")) {
            JmsTemplate template = context.getBean(JmsTemplate.class);
            template.convertAndSend(queue, "hello");
            assertEquals(1, server.depth(queue));
            assertEquals("hello", template.receiveAndConvert(queue));
        }
    }
}
