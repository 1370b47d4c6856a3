<script setup lang="ts">
/** Headline figures. One that was not recorded is left out. */
export interface Tile {
  label: string
  value: string | undefined
  note?: string
  help?: string
}

defineProps<{ tiles: Tile[] }>()
</script>

<template>
  <dl class="tiles">
    <template v-for="{ label, value, note, help } in tiles" :key="label">
      <div v-if="value" class="framed" :title="help">
        <dt class="muted clipped">{{ label }}</dt>
        <dd class="clipped">
          <b class="figure">{{ value }}</b>
          <span class="muted">{{ note }}</span>
        </dd>
      </div>
    </template>
  </dl>
</template>

<style scoped>
.tiles {
  display: flex;
  flex-wrap: wrap;
  gap: 12px;
}
div {
  flex: 1 1 auto;
  min-width: 130px;
  padding: 8px 14px;
}
b {
  margin-right: 8px;
  font-size: 19px;
  font-weight: 600;
  letter-spacing: -0.01em;
}
</style>
