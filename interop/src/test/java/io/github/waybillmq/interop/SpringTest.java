package io.github.waybillmq.interop;

import static org.junit.jupiter.api.Assertions.assertEquals;

import jakarta.jms.ConnectionFactory;
import jakarta.jms.JMSException;
import jakarta.jms.Queue;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.jupiter.api.Test;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.core.env.MapPropertySource;
import org.springframework.jms.annotation.EnableJms;
import org.springframework.jms.annotation.JmsListener;
import org.springframework.jms.config.DefaultJmsListenerContainerFactory;
import org.springframework.jms.connection.CachingConnectionFactory;
import org.springframework.jms.core.JmsTemplate;
import org.springframework.messaging.handler.annotation.SendTo;

/** Spring's JmsTemplate and listener containers. */
class SpringTest extends EachClientTest {
    /** A service that answers each order, and fails the first time it sees every tenth one. */
    @EnableJms
    static class OrderService {
        private final Set<String> failed = ConcurrentHashMap.newKeySet();

        @JmsListener(destination = "${orders}", concurrency = "4-4")
        @SendTo("${invoices}")
        public String invoice(String order) {
            if (order.endsWith("7") && failed.add(order)) {
                throw new IllegalArgumentException("the listener fails on purpose");
            }
            return order;
        }
    }

    @Test
    void templateSendsAndReceives() throws Exception {
        String queue = server.defineQueue();
        JmsTemplate template = template(client().factory(server));
        template.convertAndSend(queue, "text");
        template.convertAndSend(queue, Map.of("amount", 12L));
        assertEquals("text", template.receiveAndConvert(queue));
        assertEquals(Map.of("amount", 12L), template.receiveAndConvert(queue));
    }

    @Test
    void templateGetsAReplyFromAListener() throws Exception {
        String orders = server.defineQueue();
        startService(orders, server.defineQueue());
        CachingConnectionFactory cached = new CachingConnectionFactory(client().factory(server));
        closeLater(cached::destroy);
        assertEquals("1", text(template(cached).sendAndReceive(orders, session -> session.createTextMessage("1"))));
    }

    @Test
    void transactedConcurrentListenerHandlesEachMessageOnce() throws Exception {
        Queue orders = newQueue();
        Queue invoices = newQueue();
        AnnotationConfigApplicationContext service = startService(baseName(orders), baseName(invoices));
        String[] texts = fill(orders, 40);
        Await.until("every order is invoiced", () -> browse(invoices).size() >= texts.length);
        assertEquals(Set.of("7", "17", "27", "37"), service.getBean(OrderService.class).failed);
        service.close();

        List<String> invoiced = browse(invoices);
        invoiced.sort(Comparator.comparing(Integer::valueOf));
        assertEquals(List.of(texts), invoiced);
        expectOnly(orders);
    }

    private AnnotationConfigApplicationContext startService(String orders, String invoices) throws JMSException {
        DefaultJmsListenerContainerFactory containers = new DefaultJmsListenerContainerFactory();
        containers.setConnectionFactory(client().factory(server));
        containers.setSessionTransacted(true);

        AnnotationConfigApplicationContext context = closeLater(new AnnotationConfigApplicationContext());
        context.getEnvironment().getPropertySources()
                .addFirst(new MapPropertySource("queues", Map.of("orders", orders, "invoices", invoices)));
        context.registerBean("jmsListenerContainerFactory", DefaultJmsListenerContainerFactory.class, () -> containers);
        context.register(OrderService.class);
        context.refresh();
        return context;
    }

    private static JmsTemplate template(ConnectionFactory factory) {
        JmsTemplate template = new JmsTemplate(factory);
        template.setReceiveTimeout(Await.PATIENCE_MS);
        return template;
    }
}
