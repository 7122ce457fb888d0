package io.github.waybillmq.bench;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.Arrays;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;

/** The network between two sites, for as long as it is open: a relay that delays bytes and limits nothing else. */
final class Line implements AutoCloseable {
    private record Chunk(long due, byte[] bytes) {}

    private final ServerSocket listener;
    private final BlockingQueue<Socket> sockets = new LinkedBlockingQueue<>();
    private final long delayNanos;

    Line(int port, int farPort, Duration roundTrip) throws IOException {
        delayNanos = roundTrip.toNanos() / 2;
        listener = new ServerSocket(port, 1, InetAddress.getByName(Broker.HOST));
        untilClosed(() -> {
            while (true) {
                Socket near = listener.accept();
                Socket far = new Socket(Broker.HOST, farPort);
                carry(near, far);
                carry(far, near);
            }
        });
    }

    @Override
    public void close() throws IOException {
        listener.close();
        for (Socket socket : sockets) {
            socket.close();
        }
    }

    private void carry(Socket from, Socket to) throws IOException {
        sockets.add(from);
        to.setTcpNoDelay(true);
        BlockingQueue<Chunk> inFlight = new LinkedBlockingQueue<>();
        untilClosed(() -> {
            byte[] buffer = new byte[1 << 16];
            try {
                for (int n; (n = from.getInputStream().read(buffer)) > 0; ) {
                    inFlight.add(new Chunk(System.nanoTime() + delayNanos, Arrays.copyOf(buffer, n)));
                }
            } finally {
                inFlight.add(new Chunk(0, null));
            }
            return null;
        });
        untilClosed(() -> {
            try (to) {
                for (Chunk chunk; (chunk = inFlight.take()).bytes != null; ) {
                    TimeUnit.NANOSECONDS.sleep(chunk.due - System.nanoTime());
                    to.getOutputStream().write(chunk.bytes);
                }
            }
            return null;
        });
    }

    /** Runs a task in a thread of its own. It ends with the exception that a closed socket causes. */
    private static void untilClosed(Callable<Void> task) {
        Thread thread = new Thread(new FutureTask<>(task));
        thread.setDaemon(true);
        thread.start();
    }
}
