import struct Foundation.Date

public protocol Clock: AnyObject {
    associatedtype Instant
    func now() async throws -> Instant
    var zone: String { get }
}

@available(iOS 15, *)
public final class Lease<T>: Base
    where T: Equatable
{
    private(set) var owner = "\(names.map { "}" })"
    let ttl: Int

    var body: some View {
        Text(#"a "{" b"#)
    }

    init?(ttl: Int) {
        self.init(actor: ttl)
    }

    #if os(Linux)
    @discardableResult
    class func make(_ done: () -> Void = {})
        -> Lease
    {
        .init(ttl: 1)
    }
    #endif

    static func < (a: Lease, b: Lease) -> Bool { true }

    private subscript(i: Int) -> T { items[i] }
}

extension Lease.Mode {
    indirect enum Step {
        case `default`, dynamic(Step)
        func next() {}
    }
}
