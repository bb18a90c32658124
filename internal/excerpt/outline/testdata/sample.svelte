<script lang="ts">
  export let count = 0;
  $: doubled = count * 2;

  function reset() {
    count = 0;
  }
</script>

{#if count}
  <button on:click={reset}>Don't keep {doubled}</button>
{/if}
