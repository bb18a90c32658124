<template>
  <p :class="{ open }">It's {{ count }} ( <script>function hidden() {</script></p>
</template>

<script>
export default {
  methods: {
    close() {
      this.open = false
    },
  },
}
</script>

<script setup lang="ts"
  generic="T extends Map<string, number>">
interface Props { items: T[] }

function add(item: T) {
  count.value++
}
</script>

<style>
p { color: red; }
</style>
