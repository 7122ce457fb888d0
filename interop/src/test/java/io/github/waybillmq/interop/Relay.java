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

/** A loopback relay to one port, whose sockets a test can cut while the server stays up. */
final class Relay implements AutoCloseable {
    private final ServerSocket listener = new ServerSocket(0, 0, InetAddress.getByName(Waybill.HOST));
    private final BlockingQueue<Socket> sockets = new LinkedBlockingQueue<>();
    private final ExecutorService threads = Executors.newCachedThreadPool();

    Relay(int serverPort) throws IOException {
        threads.submit(() -> {
            while (true) {
                Socket client = listener.accept();
                Socket server = new Socket(Waybill.HOST, serverPort);
                forward(client, server);
                forward(server, client);
            }
        });
    }

    int port() {
        return listener.getLocalPort();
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
        threads.shutdown();
    }

    private void forward(Socket from, Socket to) throws IOException {
        to.setTcpNoDelay(true);
        sockets.add(from);
        threads.submit(() -> {
            try (to) {
                return from.getInputStream().transferTo(to.getOutputStream());
            }
        });
    }
}
