package leases;

import java.util.List;

/** A lease. */
@Entity
@Table(name = "leases", indexes = {@Index})
public class Lease<T extends Comparable<T>> implements Runnable {
    private final Map<String, T> owners = new HashMap<String, T>(), spare;
    int[] slots = {1, 2};

    static {
        load('{');
    }

    Lease() {}

    @Override
    public <R> List<R> renew(int by)
            throws IOException {
        class Step {}
        run(new Runnable() {
            public void run() {
                log(Lease.class, """
                    } "quoted"
                    """);
            }
        });
    }

    private enum Mode {
        READ(1) {
            int cost() { return 1; }
        },
        WRITE(2);

        abstract int cost();
    }

    record Pair(int left, int right) {
        Pair {
        }
    }

    @interface Marker {
        String[] value() default {};
    }
}
