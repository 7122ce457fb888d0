package io.github.waybillmq.interop;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.function.BooleanSupplier;

/** A loopback relay to one port, whose sockets a test can cut, or hold up, while the server stays up. */
final class Relay implements AutoCloseable {
    private final ServerSocket listener = new ServerSocket(0, 0, InetAddress.getByName(Waybill.HOST));
    private final BlockingQueue<Socket> sockets = new LinkedBlockingQueue<>();
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private volatile boolean holdingRequests;
    private volatile boolean holdingAnswers;

    Relay(int serverPort) throws IOException {
        threads.submit(() -> {
            while (true) {
                Socket client = listener.accept();
                try {
                    Socket server = new Socket(Waybill.HOST, serverPort);
                    forward(client, server, () -> holdingRequests);
                    forward(server, client, () -> holdingAnswers);
                } catch (IOException serverIsDown) {
                    client.close();
                }
            }
        });
    }

    int port() {
        return listener.getLocalPort();
    }

    /** Keeps back all that goes to the server, even the end of a connection, as a network that drops packets does. */
    void holdRequests(boolean hold) {
        holdingRequests = hold;
    }

    /** Keeps back all that comes from the server. */
    void holdAnswers(boolean hold) {
        holdingAnswers = hold;
    }

    /** Breaks the present connections. New ones are still relayed. */
    void cut() throws IOException {
        List<Socket> present = new ArrayList<>();
        sockets.drainTo(present);
        for (Socket socket : present) {
            socket.close();
        }
    }

    @Override
    public void close() throws IOException {
        listener.close();
        cut();
        threads.shutdownNow();
    }

    private void forward(Socket from, Socket to, BooleanSupplier held) throws IOException {
        to.setTcpNoDelay(true);
        sockets.add(from);
        threads.submit(() -> {
            try (to) {
                byte[] buffer = new byte[16 << 10];
                for (int length = 0; length >= 0; ) {
                    to.getOutputStream().write(buffer, 0, length);
                    length = from.getInputStream().read(buffer);
                    while (held.getAsBoolean()) {
                        Thread.sleep(10);
                    }
                }
                return null;
            } finally {
                sockets.remove(to);
            }
        });
    }
}
