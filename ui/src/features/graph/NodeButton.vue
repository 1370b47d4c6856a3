<script setup lang="ts">
/** A node in a list. The end of a long name tells the most, so that is what stays. */
defineProps<{ name: string; note?: string; isCurrent?: boolean }>()
</script>

<template>
  <button class="node" :title="name" :aria-current="isCurrent || undefined">
    <span class="row">
      <span class="name clipped grow"
        ><bdi>{{ name }}</bdi></span
      >
      <span class="note clipped muted">{{ note }}</span>
    </span>
    <slot />
  </button>
</template>

<style scoped>
.node {
  display: block;
  width: calc(100% + 12px);
  margin: 0 -6px;
  padding: 3px 6px;
  border-radius: 5px;
  text-align: left;
}
.node:hover {
  background: var(--hover);
}
.node[aria-current] {
  background: var(--accent-soft);
}
.name {
  direction: rtl;
}
.note {
  flex: none;
  max-width: 60%;
  font-size: 12px;
}
</style>
