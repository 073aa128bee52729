package io.tarmill.pipeline.pool;

import io.tarmill.pipeline.request.PoolAddress;
import java.io.IOException;
import java.nio.file.Path;
import java.util.UUID;
import org.apache.spark.SecurityManager;
import org.apache.spark.SparkConf;
import org.apache.spark.deploy.master.Master;
import org.apache.spark.rpc.RpcAddress;
import org.apache.spark.rpc.RpcEnv;
import org.apache.spark.util.Utils;

/**
 * Spark's standalone master and worker, started in this JVM. These are Spark's inner classes, so this is used only
 * with the Spark of tarmill's own distribution.
 */
public final class Standalone {
    /**
     * What a worker claims to have. An executor's heap is a ceiling and not a booking, so it never decides anything.
     */
    private static final int WORKER_MEGABYTES = 1 << 20;

    private Standalone() {}

    /** The daemons' web pages cannot be switched off, but they bind to whatever this variable seems to say. */
    private static final class PagesOnLoopback extends SparkConf {
        private static final long serialVersionUID = 1L;

        PagesOnLoopback() {
            super(false);
        }

        @Override
        public String getenv(String name) {
            return name.equals("SPARK_LOCAL_IP") ? "127.0.0.1" : super.getenv(name);
        }
    }

    /** Starts a master, and returns what stops it. */
    public static Runnable startMaster(PoolAddress address, String secret) {
        SparkConf conf = PoolSecret.protect(new PagesOnLoopback(), secret)
                .set("spark.port.maxRetries", "0")
                // A file that kills executors must not end the application before it has been found.
                .set("spark.deploy.maxExecutorRetries", "-1");
        Utils.setCustomHostname(address.host());
        RpcEnv master = Master.startRpcEnvAndEndpoint(address.host(), address.port(), 0, conf)
                ._1();
        return master::shutdown;
    }

    /** Loads the classes of a pool's connections. The master is on loopback for a moment, with a secret of its own. */
    public static void connectToOwnMaster() throws IOException {
        PoolAddress address = PoolAddress.toListenOn("127.0.0.1");
        String secret = UUID.randomUUID().toString();
        Runnable stop = startMaster(address, secret);
        isAdmitted(address, address.host(), PoolSecret.protect(new SparkConf(false), secret));
        stop.run();
    }

    static void startWorker(PoolAddress master, String host, int cores, Path folder, String secret) {
        Utils.setCustomHostname(host);
        org.apache.spark.deploy.worker.Worker.startRpcEnvAndEndpoint(
                host,
                0,
                0,
                cores,
                WORKER_MEGABYTES,
                new String[] {master.url()},
                folder.toString(),
                scala.Option.empty(),
                PoolSecret.protect(new PagesOnLoopback(), secret).set("spark.local.dir", folder.toString()),
                scala.Option.empty());
    }

    /** Whether a master that can be reached lets these settings in. Spark itself would only retry for a minute. */
    public static boolean isAdmitted(PoolAddress master, String host, SparkConf conf) {
        Utils.setCustomHostname(host);
        SecurityManager security = new SecurityManager(
                conf, scala.Option.empty(), org.apache.spark.internal.config.package$.MODULE$.AUTH_SECRET_FILE());
        RpcEnv client =
                RpcEnv.create("tarmill", host, 0, conf.clone().set("spark.rpc.lookupTimeout", "30s"), security, true);
        try {
            client.setupEndpointRef(new RpcAddress(master.host(), master.port()), "Master");
            return true;
        } catch (Exception refused) {
            return false;
        } finally {
            client.shutdown();
        }
    }
}
