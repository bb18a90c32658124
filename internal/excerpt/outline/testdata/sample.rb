=begin
def hidden
=end
module Leases
  class Store::Lease < Base
    attr_reader :owner, :ttl

    def initialize(owner)
      @node = if owner then :end else { if: 1, class: ?{ } end
      return unless owner.class =~ /end #{"}"}/
    end

    def self.parse(text) = new(
      text.split %r{\{(a)}, 2
    )

    def ttl=(seconds)
      while seconds > 0 and
            busy? do
        seconds = seconds / 2
      end
      log(<<~ONE, <<-'TWO') if $' || %w[do end].any?
        def hidden
      ONE
        end
      TWO
    end

    class << self
      def [](key) key end
    end

    private

    def each
      ::File.* if owner
    end

    def /(other)
      begin
        (1..2).each { |n| n.end }
      end until other
    end
  end
end

RSpec.describe Lease, :slow do
  it "ends" do
    expect(1).to eq 1
  end
  it { is_expected.to be_ok }
end

task :clean do
end
__END__
def hidden
