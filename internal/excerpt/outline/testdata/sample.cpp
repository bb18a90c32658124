LEASES_BEGIN_NAMESPACE

namespace net::leases {

template <typename T, bool Small = (sizeof(T) < 8)>
class EXPORT Lease final : public Base<T> {
    Q_OBJECT
    using Clock = std::function<long(void)>;

public:
    explicit Lease(int ttl = 1'000) : ttl_{ttl}, owner_(R"x(})")x") {
    }
    virtual ~Lease() = default;
    bool operator<(const Lease& other) const;
    [[nodiscard]] auto operator()(int by) && -> decltype(by) { return by; }

private:
    virtual void renew() LOCKS_EXCLUDED(mu_) = 0;
    int ttl_{0};
    std::map<int, T> owner_;
};

enum class Mode : char { Read, Write };

const std::string greeting("hello");

template <>
void Lease<int>::renew() try {
    struct Step { int n; };
} catch (...) {
}

}  // namespace net::leases

TEST_F(LeaseTest, Ends) {
    SECTION("at once") {
    }
}
