<script setup lang="ts">
import AccuracyToolbar from '../AccuracyToolbar.vue'
</script>

<template>
  <AccuracyToolbar />
</template>
